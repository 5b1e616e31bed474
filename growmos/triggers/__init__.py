"""The patterns by which a lesson says when it applies, and the lines that they are searched in."""

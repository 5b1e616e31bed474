"""`review`: holds a change against what the team knows."""

"""`ask`: one question over the files, the log and the commits."""

"""The drop folder of `seqwarrant watch`: from a file's arrival to its twin."""

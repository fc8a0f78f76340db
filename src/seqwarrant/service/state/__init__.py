"""What `seqwarrant serve` remembers, in one SQLite file. It is safe in any thread."""

"""What a plan covers, who may approve it, and the record of what ran."""

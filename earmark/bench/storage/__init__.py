"""What one spoken exchange costs the record and the index, and what erasure costs."""

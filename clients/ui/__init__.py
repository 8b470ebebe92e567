"""The review page: a small server, and under page/ the files that it serves."""

"""What runs in the student process. Nothing here is trusted, or decides a score."""

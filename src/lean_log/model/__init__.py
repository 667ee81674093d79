"""What an entry is, and the results that the library returns. Nothing here touches a file."""

"""What the user asked for, checked: options, and the engines as they were written."""

"""What a post refers to by id, as both transports present it."""

"""Real servers, other than WordPress, that the tests start on loopback."""

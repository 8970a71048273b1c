"""WordPress over XML-RPC."""

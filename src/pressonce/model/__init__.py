"""Values that the whole package shares. Nothing here talks to a site or a ledger."""

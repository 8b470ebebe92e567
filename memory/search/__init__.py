"""Search over memories and history. Import the module you need: each of them loads tantivy."""

"""Ways to put a model to work: batches, a watched folder and its log, the web page, the self-test."""

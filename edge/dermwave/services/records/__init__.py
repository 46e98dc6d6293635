"""What the page has judged: a record for each photo, gathered into moles, and kept on request."""

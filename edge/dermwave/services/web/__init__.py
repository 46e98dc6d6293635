"""The page for a phone, and `POST /predict`. `app` puts the parts together."""

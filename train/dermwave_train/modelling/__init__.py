"""From labelled photos to a run: augmentation, the scaler, the SVM, its threshold."""

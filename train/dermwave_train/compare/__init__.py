"""The methods of three papers, our own and any image network's, on the same folds."""

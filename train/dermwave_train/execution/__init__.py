"""Runs tasks on all cores or a cluster, caches their results, and stores plain files."""

"""What dermwave is measured against. A new rival is one more entry in `contenders.set_up`."""

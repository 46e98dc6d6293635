"""Which features a learner gets, and in what form."""

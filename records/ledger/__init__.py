"""Records and all that happens to them: submissions, amendments, disputes and handovers."""

"""What follows from the sites, marks and spec of a study. Deliverables are made from it."""

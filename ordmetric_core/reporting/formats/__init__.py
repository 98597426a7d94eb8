"""One writer for each table format. ``exports.FORMATS`` lists them."""

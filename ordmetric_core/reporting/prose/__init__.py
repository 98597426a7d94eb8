"""Results in sentences, for the pages, the workbook and the report."""

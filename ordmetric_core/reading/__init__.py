"""Bytes become a plain table or layer: text, workbooks, GIS files and archives."""

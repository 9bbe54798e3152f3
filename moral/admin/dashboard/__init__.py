"""The dashboard: figures from the database, drawn as SVG, each chart with the same numbers in a table."""

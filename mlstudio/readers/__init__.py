"""Files to tables: layout, cell types, joins and roles."""

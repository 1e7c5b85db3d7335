"""Tables, queries, bulk transfer and the private server: all the SQL."""

"""From a query to the best k memories.

In order: `parsed_query`, `pool`, `scoring`, `candidates`, `duplicates`.
"""

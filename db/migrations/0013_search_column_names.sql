ALTER TABLE search_segments RENAME COLUMN roster TO item_table;
ALTER TABLE search_segments RENAME COLUMN fences TO block_index;

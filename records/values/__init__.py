"""What is sent and how it is read: fields, content, quantities, times and keys. No database."""

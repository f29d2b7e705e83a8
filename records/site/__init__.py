"""Running a site: people, preferences, backups and the background worker."""

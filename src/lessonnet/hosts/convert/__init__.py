"""Writing lessons as other tools' files, and reading those files as lessons."""

"""The page that the viewer serves and an export saves."""

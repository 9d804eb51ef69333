"""An estimate as one document, written as text, Markdown, HTML or JSON."""

"""The HTML that people read: feedback pages, the class report and their templates."""

"""`report`: the site and the paper."""

"""One Faust agent a stage. Each decodes a delivery, calls its stage and sends the result."""

"""SIP lines. Each drives baresip in a helper process, so a crash of the stack spoils one call."""

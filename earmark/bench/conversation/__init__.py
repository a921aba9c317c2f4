"""Follow-ups, sets, agendas, recaps and lists, over several turns."""

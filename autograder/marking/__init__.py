"""The marking page: routes and templates over `staff/hand_marking/`."""

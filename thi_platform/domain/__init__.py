"""What the other layers speak of: measurements, components, decisions and the fleet's arrays."""

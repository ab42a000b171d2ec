"""Where a parcel is, by its courier's scans."""

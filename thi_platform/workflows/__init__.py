"""Each job of the service as a plain function that joins the numerical code to the store."""

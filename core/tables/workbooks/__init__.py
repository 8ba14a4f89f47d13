"""XLSX, XLS and ODS. Calamine reads their values, in a process of its own whose memory is limited."""

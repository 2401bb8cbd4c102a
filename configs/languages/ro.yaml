# Romanian. A neuter noun is masculine after one, and feminine after two. The list of genders has them so already.
tables:
  masculine: {"1": un}
  feminine: {"1": o}
reading:
  noun_genders: ro
  agreeing: {masculine: masculine, feminine: feminine}

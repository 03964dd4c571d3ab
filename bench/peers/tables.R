# Rscript tables.R DIRECTORY: writes public tables from R packages as CSV files, with the target last.

output_directory <- commandArgs(trailingOnly = TRUE)[1]

# `drop` lists identifiers, dates and columns that leak the target. Rows without a target are removed.
write_table <- function(name, package, dataset, target, drop = c(), max_rows = 15000) {
  table <- as.data.frame(get(data(list = dataset, package = package, envir = environment())))
  stopifnot(all(c(target, drop) %in% names(table)))
  table <- table[!is.na(table[[target]]), c(setdiff(names(table), c(drop, target)), target)]
  set.seed(0)
  table <- table[sample(nrow(table), min(nrow(table), max_rows)), ]
  # The prefix keeps numeric category codes from being read as numbers.
  for (column in names(Filter(is.factor, table))) {
    levels(table[[column]]) <- sub("^([0-9.]+)$", "c\\1", levels(table[[column]]))
  }
  write.csv(table, file.path(output_directory, paste0(name, ".csv")), row.names = FALSE, na = "")
}

# Classification
write_table("mlc-churn", "modeldata", "mlc_churn", "churn")
write_table("shuttle", "mlbench", "Shuttle", "Class", max_rows = 10000)
write_table("hpc-jobs", "modeldata", "hpc_data", "class")
write_table("satellite", "mlbench", "Satellite", "classes")
write_table("spam", "kernlab", "spam", "type")
write_table("credit", "modeldata", "credit_data", "Status")
write_table("letters", "mlbench", "LetterRecognition", "lettr", max_rows = 8000)
write_table("lending-club", "modeldata", "lending_club", "Class")
write_table("cells", "modeldata", "cells", "class", drop = "case")
write_table("chile-vote", "carData", "Chile", "vote")

# Regression
write_table("hotel-rates", "modeldata", "hotel_rates", "avg_price_per_room", drop = c("arrival_date", "arrival_date_num"))
write_table("ames", "modeldata", "ames", "Sale_Price")
write_table("check-times", "modeldata", "check_times", "check_time", drop = c("package", "status"))
write_table("cps-wages", "AER", "CPS1988", "wage")
write_table("concrete", "modeldata", "concrete", "compressive_strength")
write_table("diamonds", "ggplot2", "diamonds", "price")
write_table("gss-education", "AER", "GSS7402", "education")
write_table("texas-housing", "ggplot2", "txhousing", "median", drop = c("date", "volume"))
write_table("doctor-visits", "AER", "NMES1988", "visits")
write_table("gss-vocabulary", "carData", "GSSvocab", "vocab")
write_table("college-scores", "AER", "CollegeDistance", "score")
write_table("atlantic-wages", "ISLR", "Wage", "wage", drop = c("logwage", "region"))

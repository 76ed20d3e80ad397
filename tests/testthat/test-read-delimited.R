clean_lines <- c(
  "molecule,active,\u00e9nergie,volume", "007,yes,-3.25,1200.5", "007,yes,0.5,", "7,no,1.75,310",
  "NA,no,2,4.125"
)

read_molecules <- function(lines, ...) read_text(lines, "molecule", "active", ...)

test_that("ids are text and empty cells are missing", {
  data <- read_molecules(clean_lines)
  expect_identical(data$id, c("007", "7", "NA"))
  expect_identical(data$label, factor(c("yes", "no", "no")))
  expect_identical(unname(data$bag[[1L]]), cbind(c(-3.25, 0.5), c(1200.5, NA)))
  expect_identical(colnames(data$bag[[1L]]), c("\u00e9nergie", "volume"))
})

test_that("a file as people save it gives the same bags as a clean one", {
  variants <- list(
    decimal_commas = chartr(",.", ";,", clean_lines),
    semicolons = chartr(",", ";", clean_lines),
    tabs = chartr(",", "\t", clean_lines),
    tabs_and_decimal_commas = chartr(",.", "\t,", clean_lines),
    quoted = paste0("\"", gsub(",", "\",\"", clean_lines), "\""),
    byte_order_mark = c(paste0("\ufeff", clean_lines[1L]), clean_lines[-1L]),
    title = c("Batch 2, March", "", clean_lines),
    padded_title = c("Batch 2,,,", ",,,", clean_lines),
    padded_tab_title = chartr(",", "\t", c("Batch 2,,,", ",,,", clean_lines)),
    separate_accents = sub("\u00e9", "e\u0301", clean_lines),
    empty_rows = c("", clean_lines[1:2], "", ",,,", "  ", clean_lines[-(1:2)], ""),
    spaces = gsub(",", " , ", clean_lines),
    no_break_spaces = gsub(",", "\u00a0,", clean_lines),
    empty_columns = paste0(",", clean_lines, ",,"),
    minus_sign = sub("-", "\u2212", clean_lines),
    missing_word = sub(",$", ",#N/A", clean_lines)
  )
  expected <- read_molecules(clean_lines)
  for (name in names(variants)) {
    expect_identical(read_molecules(variants[[name]]), expected, info = name)
  }
  for (eol in c("\r\n", "\r")) expect_identical(read_molecules(clean_lines, eol = eol), expected)
  for (encoding in c("latin1", "UTF-16")) {
    bytes <- iconv(paste0(clean_lines, "\n", collapse = ""), "UTF-8", encoding, toRaw = TRUE)[[1L]]
    expect_error(read_molecules(bytes), "`encoding`")
    expect_identical(read_molecules(bytes, encoding = encoding), expected)
  }
})

test_that("ids that look alike are one bag, and categories that nearly do draw a warning", {
  expect_identical(read_text(c("id,x", "a b,1", "a\u00a0b,2"))$id, "a b")
  for (twin in c("BOAT", "boat.")) {
    lines <- c("id,ring", "a,boat", "a,boat", paste0("a,", twin))
    expect_warning(read_text(lines), "both 'boat' and", class = "multinst_warning_file")
  }
})

test_that("what is not plainly a number is an error that names the cell", {
  for (cell in c("n.d.", "#DIV/0!", "\"1,200.5\"", "12%", "3 kcal", "2024-03-01", "<0.1")) {
    lines <- c("Title", "", clean_lines, "", paste0("8,no,1,", cell))
    expect_error(read_molecules(lines), "'volume' holds numbers.* line 9", info = cell)
  }
  expect_error(read_text(c("id,x", "a,12%", "a,15%")), "'x' holds numbers")
  with_word <- c(clean_lines, "8,no,1,n.d.")
  expect_identical(read_molecules(with_word, na = "n.d.")$bag[[4L]][[2L]], NA_real_)
  expect_s3_class(unnest_bags(read_molecules(with_word, factors = "volume"))$volume, "factor")
  expect_identical(c(read_text(c("id,x", "a,-999", "a,2"), na = "-999")$bag[[1L]]), c(NA, 2))
})

test_that("a mark that could group thousands is never guessed", {
  commas <- c("id\tx", "a\t1,234", "a\t2,500")
  expect_error(read_text(commas), "'1,234' in line 2.*`dec`")
  expect_identical(c(read_text(commas, dec = ",")$bag[[1L]]), c(1.234, 2.5))
  points <- c("id;x", "a;1.234", "a;2.500")
  expect_error(read_text(points), "'1.234'")
  expect_identical(c(read_text(points, dec = ".")$bag[[1L]]), c(1.234, 2.5))
  expect_error(read_text(c("id;x;y", "a;1.234;0,5", "a;2.500;1,5")), "'1.234' in line 2")
})

test_that("no irregular line is passed over, wherever it is", {
  rows <- sprintf("b%d,%d,1.5,2", rep(1:150, each = 2L), rep(0:1, each = 2L))
  for (line in c(2L, 3L, 60L, 250L, 301L)) {
    for (bad in c("b1,0,1.5", "b1,0,1.5,2,3")) {
      lines <- replace(c("id,label,x,y", rows), line, bad)
      expect_error(read_text(lines), paste("Line", line, "has"), class = "multinst_error_file")
    }
  }
  expect_error(read_molecules(c(clean_lines, "Total,no,1,1514.625")), "'Total' in line 6")
  expect_error(read_molecules(c(clean_lines, "Exported in March,,,")), "line 6 looks like a note")
  expect_error(read_molecules(c(clean_lines, ",no,1,2")), "no id in line 6")
})

test_that("row numbers that R and pandas write are not features", {
  table <- data.frame(id = c("a", "a", "b"), label = c(1, 1, 0), x = c(0.5, 1, 2))
  file <- withr::local_tempfile(fileext = ".txt")
  for (write in list(write.csv, write.table)) {
    write(table, file)
    expect_message(data <- read_bags(file), "without a name")
    expect_identical(unnest_bags(data)[names(table)], unnest_bags(nest_bags(table))[names(table)])
    expect_identical(colnames(data$bag[[1L]]), "x")
  }
})

test_that("a table without a header keeps its first row", {
  lines <- c("1,01,0.5,?", "1,01,1.5,2", "0,1,2.5,3", "0,2,3.5,4")
  data <- read_text(lines)
  expect_identical(data$id, c("01", "1", "2"))
  expect_identical(data$bag[[1L]], cbind(f1 = c(0.5, 1.5), f2 = c(NA, 2)))
  expect_identical(read_text(lines, id = 2, label = 1), data)
  expect_error(read_text(c("1,01,oops,1", lines), 2, 1), "`header")
  expect_error(read_text(c("1,01,,", lines), 2, 1), "`skip`")
  expect_identical(nrow(read_text(c("1,01,,", lines), 2, 1, skip = 0)$bag[[1L]]), 3L)
  unlabelled <- read_text(c("class,id,x", "1,a,2"), label = FALSE)
  expect_identical(as.list(unnest_bags(unlabelled)[1:3]), list(id = "a", class = 1, x = 2))
  expect_error(read_text(c("1,2,3", "4,5,6")), "give the positions")
  spectra <- read_text(c("id,label,400,410", "a,1,0.5,2", "b,0,1,3"))
  expect_identical(colnames(spectra$bag[[1L]]), c("400", "410"))
})

test_that("a file that is parsed in place is left as it was, and is checked to its end", {
  rows <- paste0("b", rep(1:4000, each = 2L), ",", rep(0:1, each = 2L), ",", 1:8000 / 8)
  file <- local_text_file(c("id,label,x", rows[1:300], "   ", rows[-(1:300)]))
  before <- tools::md5sum(file)
  expect_identical(unnest_bags(read_bags(file))$x, 1:8000 / 8)
  expect_identical(tools::md5sum(file), before)
  expect_error(read_text(c("id,label,x", rows, "z,1,#DIV/0!")), "'#DIV/0!' in line 8002")
  bytes <- c(readBin(file, "raw", file.size(file)), as.raw(0L))
  expect_error(read_text(bytes), "not UTF-8 text", class = "multinst_error_file")
})

test_that("codes keep their spelling, and spellings of one measurement are equal", {
  for (codes in list(c("007", "7"), c("1E5", "10E4"), c("9007199254740993", "9007199254740992"))) {
    rows <- paste(c("a", "a", "b", "b"), 1:4 / 2, codes, rep(codes, each = 2L), sep = ",")
    read <- function(names, ...) unnest_bags(read_text(c(paste0("id,x,", names), rows), ...))
    table <- read("conformer,site", keep = "site")
    expect_identical(table$conformer, rep(codes, 2L))
    expect_identical(table$site, rep(codes, each = 2L))
    expect_identical(read("note,class", annotations = "note")$note, rep(codes, 2L))
    expect_identical(as.character(read("name,class")$name), rep(codes, 2L))
    unheaded <- read_text(paste(codes, c("a", "a", "b", "b"), 1, 1:4 / 2, sep = ","), 2, 3)
    expect_identical(as.character(unnest_bags(unheaded)$column1), rep(codes, 2L))
    expect_identical(as.character(read("conformer,class")$label), rep(codes, each = 2L))
    expect_identical(as.character(read("conformer,y", label = "y")$label), rep(codes, each = 2L))
    expect_setequal(levels(read_text(rows, id = 1, label = 4)$label), codes)
    late <- read_text(c("id,x,pose,label", sprintf("z,0.5,%d,2", 1:3000), rows))
    expect_identical(tail(unnest_bags(late)$pose, 2L), codes)
    expect_identical(as.character(late$label), c("2", codes))
  }
  lines <- c("id,x,dose,label", "a,1,1.10,1", "a,2,1.1,1.0", "b,3,1e-05,0", "c,4,1e5,0")
  data <- read_text(lines, keep = "dose")
  expect_identical(data$dose, c(1.1, 1e-5, 1e5))
  expect_identical(data$label, factor(c(1, 0, 0)))
  padded <- read_text(c("id,x,y,label", "a,1,01,01.5", "b,2,02,12.5", "c,3,10,07.0"))
  expect_identical(unnest_bags(padded)$y, c(1, 2, 10))
  expect_identical(padded$label, c(1.5, 12.5, 7))
})

test_that("a point that could group thousands is judged by the whole of a semicolon file", {
  lines <- c("id;label;x;y", sprintf("b%d;1;%d;2", 1:300, 1:300), "z;0;1.500;2")
  expect_error(read_text(lines), "'1.500' in line 302", class = "multinst_error_file")
  expect_error(read_text(c(lines, "z;0;3;0,25")), "'1.500' in line 302")
  expect_error(read_text(sub("^b1;", "0.25;", lines)), "'1.500' in line 302")
  last_x <- function(data) data$bag[[301L]][, "x"]
  expect_identical(last_x(read_text(lines, dec = ".")), c(x = 1.5))
  expect_identical(last_x(read_text(c(lines, "z;0;3;0.25"))), c(1.5, 3))
})

test_that("a number too small for a double is zero, and one too large is an error", {
  expect_identical(c(read_text(c("id,w,x", "a,1,1e-400", "a,2,3"))$bag[[1L]]), c(1, 2, 0, 3))
  expect_identical(parse_numbers(c("-1e-400", "1e400", "1e-400x")), c(0, NA, NA))
})

test_that("comments above a table are skipped, but not a header or an id that starts like one", {
  comments <- list(
    "% made in 2024", "#one, two, three, 4", "# a,b,c,d,e,f,g,h,i,j", "# say \"when", "%",
    c("# molecule, active, x, y", "", "%% more"), rep("# note: 1; 2", 300L)
  )
  bare <- c("1,01,0.5,3", "1,01,1.5,2", "0,1,2.5,3", "0,2,3.5,4")
  for (lines in comments) {
    expect_identical(read_molecules(c(lines, clean_lines)), read_molecules(clean_lines))
  }
  for (lines in comments[-2L]) expect_identical(read_text(c(lines, bare)), read_text(bare))
  expect_error(read_molecules(c("% note", clean_lines, "8,no,1,n.d.")), "line 7")
  ids <- read_text(c("% note", "#1,0,0.5", "#1,0,1.5", "b,1,2.5"), id = 1, label = 2)$id
  expect_identical(ids, c("#1", "b"))
  shares <- read_text(c("# note", "%area,id,label", "0.5,a,1", "0.25,b,0"))
  expect_identical(shares$bag[[2L]], cbind(`%area` = 0.25))
})

test_that("every method and metric equals plain R, on every SIMD path", {
  set.seed(1)
  x <- c(uneven_bags(9L), uneven_bags(2L, most = 90L))
  y <- uneven_bags(3L)
  for (metric in c("euclidean", "manhattan", "relief")) {
    prepare <- if (metric == "relief") function(bags) plain_scale(bags, x) else identity
    for (method in c("maximal", "minimal", "average")) {
      plain <- over_pairs(prepare(x), prepare(c(x, y)), function(a, z) {
        plain_hausdorff(a, z, method, sub("relief", "manhattan", metric))
      })
      for (simd in cpp_simd_paths()) {
        withr::local_options(multinst.simd = simd)
        own <- unname(as.matrix(bag_dist(x, NULL, method, metric)))
        expect_equal(cbind(own, bag_dist(x, y, method, metric)), plain, tolerance = 1e-12)
      }
    }
  }
})

test_that("the adapted distance picks its method by the two labels", {
  set.seed(2)
  x <- uneven_bags(8L)
  labels <- rep(c("1", "0"), 4L)
  plain <- over_pairs(1:8, 1:8, function(i, j) {
    plain_hausdorff(x[[i]], x[[j]], plain_adapt("adapted", labels[i], labels[j]))
  })
  adapted <- function(...) unname(as.matrix(bag_dist(x, method = "adapted", ...)))
  expect_equal(adapted(labels = labels), plain)
  words <- rep(c("active", "inactive"), 4L)
  expect_equal(adapted(labels = words, positive = "active"), plain)
  expect_error(adapted(labels = words), "positive", class = "multinst_error_argument")
  expect_error(adapted(), "training bags", class = "multinst_error_argument")
  expect_error(adapted(labels = labels, y = x), "training bags")
  expect_error(adapted(labels = labels[-1L]), "7 labels for 8 bags")
  expect_error(adapted(labels = rep(letters[1:4], 2L)), "two classes")
})

test_that("a distance depends neither on the other bags nor on the threads", {
  set.seed(3)
  x <- uneven_bags(300L, 30L, 25L)
  with_threads <- function(threads) {
    withr::with_options(list(multinst.threads = threads), bag_dist(x, method = "average"))
  }
  all <- with_threads(1L)
  expect_identical(with_threads(2L), all)
  expect_identical(bag_dist(x[c(7, 290)], x, "average"), unname(as.matrix(all)[c(7, 290), ]))
})

test_that("the result is a dist that R's tools take", {
  skip_without_package("cluster")
  distances <- bag_dist(musk1, method = "average")
  expect_identical(hclust(distances)$labels, musk1$id)
  expect_identical(dim(cmdscale(distances)), c(92L, 2L))
  expect_length(cluster::pam(distances, 3L)$clustering, 92L)
  expect_length(bag_dist(musk1[1L, ]), 0L)
  expect_identical(dimnames(bag_dist(musk1[1:2, ], musk1[5L, ])), list(musk1$id[1:2], musk1$id[5L]))
})

test_that("differing levels count 1, and missing values are filled with a message", {
  data <- Map(function(kind, size) {
    structure(cbind(kind, size), feature_levels = list(kind = c("a", "b", "c")))
  }, 1:3, c(0, 4, NA))
  expect_message(distances <- bag_dist(data), "1 missing value")
  expect_equal(c(distances), sqrt(1 + c(16, 4, 4)))
  expect_equal(c(suppressMessages(bag_dist(data, metric = "relief"))), 1 + c(1, 0.5, 0.5))
})

test_that("too many bags are refused before anything is allocated", {
  many <- rep(list(cbind(a = 1)), 1e5)
  expect_error(bag_dist(many), "100,000 bags would need 40 GB", class = "multinst_error_memory")
})

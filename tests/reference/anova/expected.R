# Makes up the data, and writes what R says of them. Run it in this folder.
library(car); library(clubSandwich); library(nlme)
set.seed(1)
options(contrasts = c("contr.sum", "contr.poly"))
d <- expand.grid(w = c("w1", "w2", "w3", "w4"), id = 1:24)
d$a <- factor(c("a1", "a2", "a3")[(d$id - 1) %% 3 + 1])
d$b <- factor(ifelse(d$id <= 12, "b1", "b2"))
d$span <- round(rnorm(24, 5, 1.5), 1)[d$id]
d$y <- round(rnorm(24)[d$id] + rnorm(24, 0.2, 0.5)[d$id] * as.integer(d$w) + rnorm(96) * as.integer(d$a) / 2, 3)
d$is_kept <- as.integer(runif(96) > 0.2)
write.csv(d, "made_up.csv", row.names = FALSE, quote = FALSE)

out <- NULL
note <- function(case, quantity, term, value) out <<- rbind(out, data.frame(case, quantity, term, value, row.names = NULL))

# One row for each person, in a balanced design.
first <- d[d$w == "w1", ]
table <- Anova(lm(y ~ a * b, first), type = 3)
terms <- c("a", "b", "a:b")
note("between", "f", terms, table[terms, "F value"])
note("between", "eta", terms, table[terms, "Sum Sq"] / (table[terms, "Sum Sq"] + table["Residuals", "Sum Sq"]))

# Repeated measures, in one group and in three.
wide <- matrix(d$y, ncol = 4, byrow = TRUE)
repeated <- function(fit) summary(Anova(fit, idata = data.frame(w = d$w[1:4]), idesign = ~w, type = 3), multivariate = FALSE)
one <- repeated(lm(wide ~ 1))
note("within", c("f", "df1", "p"), "w", c(one$univariate.tests["w", "F value"], 3 * one$pval.adjustments["w", "HF eps"], one$pval.adjustments["w", "Pr(>F[HF])"]))
a <- first$a
mixed <- repeated(lm(wide ~ a))$univariate.tests
terms <- c("a", "w", "a:w")
note("mixed", "f", terms, mixed[terms, "F value"])
note("mixed", "eta", terms, mixed[terms, "Sum Sq"] / (mixed[terms, "Sum Sq"] + mixed[terms, "Error SS"]))

# A covariate beside repeated measures, with the robust errors or else the pooled ones.
options(contrasts = c("contr.treatment", "contr.poly"))
fit <- lm(y ~ b + w + span, d)
robust <- coef_test(fit, vcov = "CR2", cluster = d$id)
pooled <- summary(lm(y ~ b + span, aggregate(y ~ id + b + span, d, mean)))$coefficients
note("covariate", "estimate", c("b[b2]", "span"), coef(fit)[c("bb2", "span")])
note("covariate", "robust t", c("b", "span"), robust[c("bb2", "span"), "tstat"])
note("covariate", "pooled t", c("b", "span"), pooled[c("bb2", "span"), "t value"])

# With a fifth of the rows missing.
fit <- lme(y ~ b + w + span, random = ~ 1 | id, data = d[d$is_kept == 1, ])
note("missing", "estimate", c("b[b2]", "w[w2]", "w[w3]", "w[w4]", "span"), fixef(fit)[-1])
note("missing", "robust t", c("b[b2]", "w[w2]", "w[w3]", "w[w4]", "span"), coef_test(fit, vcov = "CR2")$tstat[-1])
write.csv(out, "expected.csv", row.names = FALSE, quote = FALSE)

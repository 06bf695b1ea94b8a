package opcode

import "fmt"

// A batch of images is a matrix with one image a row, channel after channel, or a tensor [n, c, ...].
var layers = []Opcode{
	native("RELU_BACKWARD", "relu_backward", "", "X, dout => (X > 0) * dout", "Lets a gradient through where X is positive."),
	native("BIAS_ADD", "bias_add", "bias_add", perChannel("+"), "Adds one value to each channel."),
	native("BIAS_MULTIPLY", "bias_multiply", "bias_multiply", perChannel("*"), "Scales each channel by one value."),
	native("BATCH_NORM2D", "batch_norm2d", "batch_norm2d", `X, gamma, beta, emaMean, emaVar, mode, eps, mu =>
		k = nrow(gamma); n = length(X) %/% k;
		centre = Variant(mode, train=CHANNELSUMS(X, k) / n, test=emaMean);
		C = bias_add(X, -centre);
		spread = Variant(mode, train=CHANNELSUMS(C * C, k) / n, test=emaVar);
		invStd = 1 / sqrt(spread + eps);
		[bias_add(bias_multiply(C, gamma * invStd), beta),
			Variant(mode, train=mu * emaMean + (1 - mu) * centre, test=emaMean),
			Variant(mode, train=mu * emaVar + (1 - mu) * spread, test=emaVar), centre, invStd]`,
		"Normalises each channel, by the batch in mode train and by the running averages in mode test. "+
			"Gives the result, both averages, and the mean and inverse deviation that it used."),
	native("BATCH_NORM2D_BACKWARD", "batch_norm2d_backward", "batch_norm2d_backward", `X, dout, gamma, eps, mean, invStd =>
		k = nrow(gamma); n = length(X) %/% k;
		H = bias_multiply(bias_add(X, -mean), invStd);
		dBeta = CHANNELSUMS(dout, k); dGamma = CHANNELSUMS(dout * H, k);
		[bias_multiply(bias_add(dout, -dBeta / n) - bias_multiply(H, dGamma / n), gamma * invStd), dGamma, dBeta]`,
		"The gradients of BATCH_NORM2D in mode train, by X, gamma and beta."),
	native("MAXPOOLING", "maxpooling", "max_pool", "X, "+poolParams+" => Pool('ReduceMax', -Inf, "+poolShape+", X)",
		"The greatest cell in each window of each channel. Padding takes no part."),
	native("MAXPOOLING_BACKWARD", "maxpooling_backward", "max_pool_backward",
		"X, dout, "+poolParams+" => PoolGrad('ReduceMax', -Inf, "+poolShape+", X, dout)",
		"The gradient of MAXPOOLING, which goes to the first greatest cell of each window."),
	native("RELU_MAXPOOLING", "relu_maxpooling", "", "X, "+poolParams+" => max(Pool('ReduceMax', -Inf, "+poolShape+", X), 0)",
		"MAXPOOLING after negative cells become 0."),
	native("RELU_MAXPOOLING_BACKWARD", "relu_maxpooling_backward", "",
		"X, dout, "+poolParams+" => PoolGrad('ReduceMax', -Inf, "+poolShape+", ifelse(X > 0, X, -Inf), dout)",
		"The gradient of RELU_MAXPOOLING."),
	native("AVGPOOLING", "avgpooling", "avg_pool", "X, "+poolParams+" => Pool('ReduceSum', 0, "+poolShape+", X) / Area(pool_size)",
		"The average of each window of each channel, padding included."),
	native("AVGPOOLING_BACKWARD", "avgpooling_backward", "avg_pool_backward",
		"X, dout, "+poolParams+" => PoolGrad('ReduceSum', 0, "+poolShape+", X, dout / Area(pool_size))", "The gradient of AVGPOOLING."),
	native("CONV2D", "conv2d", "conv2d", "X, F, "+convParams+" => Conv(X, F, "+convShape+")",
		"Slides each filter, a row of F, over images that are padded with zeros. The filters are not flipped."),
	native("CONV2D_BIAS_ADD", "conv2d_bias_add", "", "X, b, F, "+convParams+" => bias_add(Conv(X, F, "+convShape+"), b)",
		"CONV2D and then BIAS_ADD."),
	native("CONV2D_BACKWARD_FILTER", "conv2d_backward_filter", "conv2d_backward_filter",
		"X, dout, "+convParams+" => ConvGradFilter(X, dout, "+convShape+")", "The gradient of CONV2D by its filters, summed over the batch."),
	native("CONV2D_BACKWARD_DATA", "conv2d_backward_data", "conv2d_backward_data",
		"F, dout, "+convParams+" => ConvGradInput(dout, F, "+convShape+")", "The gradient of CONV2D by its images."),
	native("LSTM", "lstm", "lstm", `X, W, b, out0, c0, return_sequences => `+lstmSizes+`
		h = Shaped(out0, n, m); c = Shaped(c0, n, m); bias = Shaped(b, 1, 4 * m);
		Out = matrix(0, n, steps * m); Hs = matrix(0, steps, n * m); Cs = Hs; Gates = matrix(0, steps, n * 4 * m);
		for (s in 1:steps) {
			Z = cbind(X[, (s - 1) * d + 1 : s * d], h) %*% W + bias;
			`+lstmGates("sigmoid", "tanh", "Z")+`
			c = f * c + i * g; h = o * tanh(c);
			Out[, (s - 1) * m + 1 : s * m] = h; Hs[s, ] = RESHAPE(h, 1, n * m); Cs[s, ] = RESHAPE(c, 1, n * m);
			Gates[s, ] = RESHAPE(cbind(i, f, o, g), 1, n * 4 * m)
		};
		[When(return_sequences, Out, h), c, Hs, Cs, Gates]`,
		"Runs a long short-term memory over sequences, one a row. The gates lie in W's columns in the order i, f, o, g. "+
			"Gives the last output or all of them, the last state, and the three caches that LSTM_BACKWARD takes."),
	native("LSTM_BACKWARD", "lstm_backward", "lstm_backward",
		`X, W, b, out0, c0, given_sequences, dout, dc, cacheOut, cacheC, cacheIfog => `+lstmSizes+`
		Hs = rbind(RESHAPE(out0, 1, n * m), Shaped(cacheOut, steps, n * m));
		Cs = rbind(RESHAPE(c0, 1, n * m), Shaped(cacheC, steps, n * m)); Gates = Shaped(cacheIfog, steps, n * 4 * m);
		dh = When(given_sequences, matrix(0, n, m), Shaped(dout, n, m)); dState = Shaped(dc, n, m);
		douts = When(given_sequences, Shaped(dout, n, steps * m), dout);
		dX = matrix(0, n, ncol(X)); dW = matrix(0, nrow(W), 4 * m); db = matrix(0, 1, 4 * m);
		for (back in 1:steps) {
			s = steps + 1 - back;
			dh = When(given_sequences, dh + douts[, (s - 1) * m + 1 : s * m], dh);
			G = RESHAPE(Gates[s, ], n, 4 * m); squashed = tanh(RESHAPE(Cs[s + 1, ], n, m));
			`+lstmGates("", "", "G")+`
			dState = dState + dh * o * (1 - squashed^2);
			dZ = cbind(dState * g * SPROP(i), dState * RESHAPE(Cs[s, ], n, m) * SPROP(f), dh * squashed * SPROP(o), dState * i * (1 - g^2));
			dW = dW + t(cbind(X[, (s - 1) * d + 1 : s * d], RESHAPE(Hs[s, ], n, m))) %*% dZ; db = db + colSums(dZ);
			dIn = dZ %*% t(W);
			dX[, (s - 1) * d + 1 : s * d] = dIn[, 1:d]; dh = dIn[, d + 1 : d + m]; dState = dState * f
		};
		[dX, dW, db, dh, dState]`,
		"The gradients of LSTM by X, W, b, out0 and c0, given those by its output and by its last state."),
}

// lstmSizes finds the batch n, the state's size m, the input's size d and the steps.
const lstmSizes = `n = nrow(X); m = ncol(out0); d = nrow(W) - m;
	Check(d > 0 & ncol(W) == 4 * m, 'the weights of an LSTM with a state of %v are (inputs + %v) x %v, not %v x %v', m, m, 4 * m, nrow(W), ncol(W));
	steps = ncol(X) %/% d;
	Check(steps > 0 & steps * d == ncol(X), '%v columns are not some steps of %v inputs', ncol(X), d);`

// lstmGates splits the columns of a matrix into the four gates, through the named functions.
func lstmGates(gate, candidate, matrix string) string {
	return fmt.Sprintf("i = %[1]s(%[3]s[, 1:m]); f = %[1]s(%[3]s[, m + 1 : 2 * m]); o = %[1]s(%[3]s[, 2 * m + 1 : 3 * m]); "+
		"g = %[2]s(%[3]s[, 3 * m + 1 : 4 * m]);", gate, candidate, matrix)
}

// perChannel defines a cell-wise operator between images and a column that has a value for each channel.
func perChannel(operator string) string {
	return "X, b => R = ImageRows(X, nrow(b)); ShapedAs(R " + operator + " SPREAD(b, ncol(R)), X)"
}

// A window's geometry, as parameters and as arguments.
const (
	poolParams = "input_shape=None, pool_size, stride=1, padding=0, dilation=1"
	poolShape  = "input_shape, pool_size, stride, padding, dilation"
	convParams = "input_shape=None, filter_shape=None, stride=1, padding=0, dilation=1, groups=1"
	convShape  = "input_shape, filter_shape, stride, padding, dilation, groups"
)

// layerParts are the built-ins that layers are made of, and that have no opcode of their own.
var layerParts = []Opcode{
	native("PAD", "", "", "X, fill, input_shape, padding => Pad(X, input_shape, padding, fill)", "Gives each image a margin of one value."),
	native("CROP", "", "", "X, input_shape, padding => Crop(X, input_shape, padding)", "Takes off the margin that PAD gives."),
	native("SUMPOOLING", "", "", "X, "+poolParams+" => Pool('ReduceSum', 0, "+poolShape+", X)", "The sum of each window of each channel."),
	native("SUMPOOLING_BACKWARD", "", "", "X, dout, "+poolParams+" => PoolGrad('ReduceSum', 0, "+poolShape+", X, dout)", "The gradient of SUMPOOLING."),
	native("RECURRENCE", "", "", "X, factors => Scan('ReduceSum', X, Shaped(factors, nrow(X), ncol(X)))",
		"Each row is that of X, plus that of the factors times the result's row above."),
	native("CONV", "", "conv", "X, F, stride=1, padding=0, dilation=1, groups=1, input_shape=None, filter_shape=None => Conv(X, F, "+convShape+")",
		"CONV2D, under a name that suits tensors with one, two or three spatial axes."),
	native("CONV1D", "", "conv1d", "x, h => Conv1D(x, h)",
		"The dot product of the filter h, not flipped, with each run of as many cells in the signal x."),
}

package opcode

// A batch of images has one image a row, channel after channel.
var layers = []Opcode{
	native("RELU_BACKWARD", "relu_backward", "", "X, dout => (X > 0) * dout", "Lets a gradient through where X is positive."),
	native("BIAS_ADD", "bias_add", "bias_add", "X, b => X + SPREAD(b, ncol(X))", "Adds one value to each channel."),
	native("BIAS_MULTIPLY", "bias_multiply", "bias_multiply", "X, b => X * SPREAD(b, ncol(X))", "Scales each channel by one value."),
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
	missing("MAXPOOLING", "maxpooling", "max_pool", "The greatest cell in each window of each channel."),
	missing("MAXPOOLING_BACKWARD", "maxpooling_backward", "max_pool_backward", "The gradient of MAXPOOLING."),
	missing("RELU_MAXPOOLING", "relu_maxpooling", "", "MAXPOOLING after negative cells become 0."),
	missing("RELU_MAXPOOLING_BACKWARD", "relu_maxpooling_backward", "", "The gradient of RELU_MAXPOOLING."),
	missing("AVGPOOLING", "avgpooling", "avg_pool", "The average of each window of each channel, padding included."),
	missing("AVGPOOLING_BACKWARD", "avgpooling_backward", "avg_pool_backward", "The gradient of AVGPOOLING."),
	missing("CONV2D", "conv2d", "conv2d", "Slides filters over images."),
	missing("CONV2D_BIAS_ADD", "conv2d_bias_add", "", "CONV2D and then BIAS_ADD."),
	missing("CONV2D_BACKWARD_FILTER", "conv2d_backward_filter", "conv2d_backward_filter", "The gradient of CONV2D by its filters."),
	missing("CONV2D_BACKWARD_DATA", "conv2d_backward_data", "conv2d_backward_data", "The gradient of CONV2D by its images."),
	missing("LSTM", "lstm", "lstm", "Runs a long short-term memory over sequences."),
	missing("LSTM_BACKWARD", "lstm_backward", "lstm_backward", "The gradients of LSTM."),
}

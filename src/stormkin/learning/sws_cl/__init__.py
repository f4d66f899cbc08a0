"""SWS-CL: a contrastive encoder of radar scenes, with a head that predicts the next hour."""

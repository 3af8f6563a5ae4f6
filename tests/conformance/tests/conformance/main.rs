use keelyard_clouds as _;
